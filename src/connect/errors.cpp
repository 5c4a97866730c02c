#include "connect/errors.h"

#include <rpc_status.pb.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <new>
#include <utility>

#include "base/memory.h"
#include "connect/identifiers.h"
#include "connect/requests.h"
#include "formats/utf8.h"

namespace firesteel::core {
namespace {

/// A status travels in headers, of which clients take 8 KiB. They fetch the whole message afterwards.
constexpr size_t kMaxStatusMessageBytes = 1500;
constexpr size_t kMaxMessageBytes = size_t{256} << 10U;
constexpr size_t kMaxUnfetchedErrors = 256;

constexpr std::string_view kPythonException = "PYTHON_EXCEPTION";
constexpr std::string_view kJvmClientMark = "_SPARK_CONNECT_SCALA";

/// The Java exception that Spark throws, then those of its superclasses that clients know.
std::vector<std::string> JavaClasses(const ErrorClass& error_class) {
  if (error_class.name == kPythonException) {
    return {"org.apache.spark.api.python.PythonException", "org.apache.spark.SparkException"};
  }
  if (error_class.name == "SQL_CONF_NOT_FOUND") {
    return {"org.apache.spark.SparkNoSuchElementException", "java.util.NoSuchElementException"};
  }
  switch (error_class.kind) {
    case ErrorKind::kParse:
      return {"org.apache.spark.sql.catalyst.parser.ParseException", "org.apache.spark.sql.AnalysisException"};
    case ErrorKind::kAnalysis:
      return {"org.apache.spark.sql.AnalysisException"};
    case ErrorKind::kArithmetic:
      return {"org.apache.spark.SparkArithmeticException", "java.lang.ArithmeticException"};
    case ErrorKind::kNumberFormat:
      return {"org.apache.spark.SparkNumberFormatException", "java.lang.NumberFormatException"};
    case ErrorKind::kDateTime:
      return {"org.apache.spark.SparkDateTimeException", "java.time.DateTimeException"};
    case ErrorKind::kIndexOutOfBounds:
      return {"org.apache.spark.SparkArrayIndexOutOfBoundsException", "java.lang.ArrayIndexOutOfBoundsException"};
    case ErrorKind::kIllegalArgument:
      return {"org.apache.spark.SparkIllegalArgumentException", "java.lang.IllegalArgumentException"};
    case ErrorKind::kUnsupported:
      return {"org.apache.spark.SparkUnsupportedOperationException", "java.lang.UnsupportedOperationException"};
    case ErrorKind::kRuntime:
      return {"org.apache.spark.SparkRuntimeException"};
    case ErrorKind::kGeneric:
      break;
  }
  return {"org.apache.spark.SparkException"};
}

/// Protobuf's strings must be valid UTF-8, but a message may quote any bytes.
std::string Abridged(std::string_view text, size_t limit) {
  if (text.size() <= limit) return RepairUtf8(text);
  return RepairUtf8(Format("{} ... {}", text.substr(0, limit / 2), text.substr(text.size() - (limit / 2))));
}

/// What FetchErrorDetails tells.
struct ErrorDetails {
  std::string id;
  ErrorClass error_class;
  std::string message;
  std::optional<pb::FetchErrorDetailsResponse::QueryContext> place;
};

ErrorDetails DetailsOf(const QueryError& error) {
  const bool is_traceback = error.error_class().name == kPythonException;
  ErrorDetails details{.id = NewUuid(), .error_class = error.error_class()};
  details.message = Abridged(is_traceback ? std::string_view(error.message()) : error.what(), kMaxMessageBytes);
  if (const Origin& origin = error.origin(); origin.known()) {
    const std::string_view before = std::string_view(*origin.sql).substr(0, origin.begin);
    const std::string_view fragment = std::string_view(*origin.sql).substr(before.size(), origin.end - origin.begin);
    auto& place = details.place.emplace();
    place.set_start_index(static_cast<int32_t>(CountCharacters(before)));
    place.set_stop_index(place.start_index() + static_cast<int32_t>(CountCharacters(fragment)) - 1);
    place.set_fragment(Abridged(fragment, kMaxMessageBytes));
  }
  return details;
}

/// The latest errors of all sessions. Only the client that got an error knows its random id.
class UnfetchedErrors {
 public:
  void Add(ErrorDetails details) {
    const std::scoped_lock lock(mutex_);
    if (errors_.size() == kMaxUnfetchedErrors) errors_.pop_front();
    errors_.push_back(std::move(details));
  }

  std::optional<ErrorDetails> Take(std::string_view id) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(errors_, id, &ErrorDetails::id);
    if (found == errors_.end()) return std::nullopt;
    ErrorDetails details = std::move(*found);
    errors_.erase(found);
    return details;
  }

 private:
  std::mutex mutex_;
  std::deque<ErrorDetails> errors_;
};

UnfetchedErrors unfetched_errors;

RpcStatus StatusOf(const QueryError& error) {
  ErrorDetails details = DetailsOf(error);
  const std::vector<std::string> classes = JavaClasses(details.error_class);

  rpc::Status status;
  status.set_code(static_cast<int32_t>(RpcCode::kInternal));
  status.set_message(Abridged(details.message, kMaxStatusMessageBytes));
  rpc::Status::Detail& detail = *status.add_details();
  detail.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  rpc::ErrorInfo& info = *detail.mutable_value();
  info.set_reason(classes.front());
  info.set_domain("org.apache.spark");
  auto& metadata = *info.mutable_metadata();
  metadata["classes"] = Format("[\"{}\"]", JoinText(classes, "\",\""));
  metadata["errorClass"] = details.error_class.name;
  metadata["sqlState"] = details.error_class.sql_state;
  metadata["errorId"] = details.id;

  unfetched_errors.Add(std::move(details));
  return {.code = RpcCode::kInternal, .message = status.message(), .details = status.SerializeAsString()};
}

/// Needs no open session: the error may be that the session is closed.
std::string FetchErrorDetails(std::string_view bytes) {
  const Parsed<pb::FetchErrorDetailsRequest> request(bytes);
  pb::FetchErrorDetailsResponse response;
  response.set_session_id(request->session_id());
  response.set_server_side_session_id(request->client_observed_server_side_session_id());
  const std::optional<ErrorDetails> details = unfetched_errors.Take(request->error_id());
  if (!details) return response.SerializeAsString();

  // Given an error class, the JVM client writes the message anew from Spark's template and its parameters. Ours are
  // not written from templates, so it gets the message alone, which names the class. Its ParseException and
  // SparkRuntimeException cannot be made without a class.
  const bool is_jvm = request->client_type().contains(kJvmClientMark);
  ErrorClass error_class = details->error_class;
  if (is_jvm && error_class.kind == ErrorKind::kParse) error_class.kind = ErrorKind::kAnalysis;
  if (is_jvm && error_class.kind == ErrorKind::kRuntime) error_class.kind = ErrorKind::kGeneric;

  response.set_root_error_idx(0);
  pb::FetchErrorDetailsResponse::Error& error = *response.add_errors();
  for (const std::string& name : JavaClasses(error_class)) error.add_error_type_hierarchy(name);
  error.set_message(details->message);
  pb::FetchErrorDetailsResponse::SparkThrowable& throwable = *error.mutable_spark_throwable();
  if (!is_jvm) throwable.set_error_class(error_class.name);
  throwable.set_sql_state(error_class.sql_state);
  if (details->place) *throwable.add_query_contexts() = *details->place;
  return response.SerializeAsString();
}

const RpcMethod kFetchErrorDetails{ConnectPath("FetchErrorDetails"), FetchErrorDetails};

}  // namespace

RpcStatus StatusOfCurrentError() {
  try {
    throw;
  } catch (const QueryError& error) {
    return StatusOf(error);
  } catch (const std::bad_alloc&) {
    return StatusOf({kOutOfMemory, "The operating system has no more memory to give."});
  } catch (const std::exception& error) {
    return StatusOf({kInternalError, error.what()});
  }
}

}  // namespace firesteel::core
