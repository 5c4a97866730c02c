#pragma once

#include "base/error.h"
#include "connect/rpc.h"

namespace firesteel::core {

inline constexpr ErrorClass kMalformedRequest{"CONNECT_INVALID_PLAN.CANNOT_PARSE", "56K00"};

/// The exception that is being handled, in the form from which a client raises Spark's exception for it.
RpcStatus StatusOfCurrentError();

}  // namespace firesteel::core
