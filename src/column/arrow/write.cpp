#include "column/arrow/ipc.h"
