#pragma once

// The whole C++ API. See docs/cpp-api.md.
#include "firesteel/column.h"
#include "firesteel/data_frame.h"
#include "firesteel/error.h"
#include "firesteel/functions.h"
#include "firesteel/rdd.h"
#include "firesteel/row.h"
#include "firesteel/spark_context.h"
#include "firesteel/spark_session.h"
#include "firesteel/window.h"
