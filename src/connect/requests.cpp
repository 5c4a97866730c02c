#include "connect/requests.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <zstd.h>

#include "connect/errors.h"
#include "connect/rpc_server.h"
#include "connect/translate/translation.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPlanTooLarge{"CONNECT_INVALID_PLAN.PLAN_SIZE_LARGER_THAN_MAX", "56K00"};
constexpr ErrorClass kSessionChanged{"INVALID_HANDLE.SESSION_CHANGED", "HY000"};

/// A relation or an expression is up to three messages deep.
constexpr int kMaxNesting = 3 * kMaxMessageDepth;

/// Two bytes of a request can stand for a hundred in memory.
constexpr size_t kMaxParsedBytes = size_t{256} << 20U;
constexpr int kBlockBytes = 64 << 10;

/// Gives the bytes a block at a time, and ends early once what was made of them is too large.
class MeteredInput final : public google::protobuf::io::ZeroCopyInputStream {
 public:
  MeteredInput(std::string_view bytes, const google::protobuf::Arena& arena)
      : input_(bytes.data(), static_cast<int>(bytes.size()), kBlockBytes), arena_(arena) {}

  bool exceeded() const { return arena_.SpaceAllocated() > kMaxParsedBytes; }

  bool Next(const void** data, int* size) override { return !exceeded() && input_.Next(data, size); }
  void BackUp(int count) override { input_.BackUp(count); }
  bool Skip(int count) override { return input_.Skip(count); }
  int64_t ByteCount() const override { return input_.ByteCount(); }

 private:
  google::protobuf::io::ArrayInputStream input_;
  const google::protobuf::Arena& arena_;
};

std::string Unzstd(std::string_view compressed) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_inBuffer input{.src = compressed.data(), .size = compressed.size()};
  std::string block(ZSTD_DStreamOutSize(), '\0');
  std::string bytes;
  for (size_t pending = 1; pending != 0 || input.pos < input.size;) {
    ZSTD_outBuffer output{.dst = block.data(), .size = block.size()};
    pending = ZSTD_decompressStream(context.get(), &output, &input);
    const bool is_cut_short = pending != 0 && input.pos == input.size && output.pos < output.size;
    if (ZSTD_isError(pending) != 0 || is_cut_short) Fail(kMalformedRequest, "The compressed plan is damaged.");
    if (bytes.size() + output.pos > kMaxRequestBytes) {
      Fail(kPlanTooLarge, "The plan is larger than {} MiB once it is decompressed.", kMaxRequestBytes >> 20U);
    }
    bytes.append(block, 0, output.pos);
  }
  return bytes;
}

}  // namespace

std::string ConnectPath(std::string_view method) { return Format("/spark.connect.SparkConnectService/{}", method); }

void ParseInArena(std::string_view bytes, google::protobuf::MessageLite& message) {
  MeteredInput input(bytes, *message.GetArena());
  google::protobuf::io::CodedInputStream coded(&input);
  coded.SetRecursionLimit(kMaxNesting);
  const bool parsed = message.MergePartialFromCodedStream(&coded) && coded.ConsumedEntireMessage();
  if (input.exceeded()) {
    Fail(kPlanTooLarge, "The request has too many parts: they take more than {} MiB.", kMaxParsedBytes >> 20U);
  }
  if (!parsed) {
    Fail(kMalformedRequest,
         "The request is malformed, or its plan is nested more than {} levels deep. Cut a long chain of "
         "transformations with checkpoint().",
         kMaxMessageDepth);
  }
}

void Decompress(pb::Plan& plan) {
  if (!plan.has_compressed_operation()) return;
  const pb::Plan::CompressedOperation& compressed = plan.compressed_operation();
  if (compressed.compression_codec() != pb::COMPRESSION_CODEC_ZSTD) {
    Fail(kMalformedRequest, "A compressed plan must use Zstandard.");
  }
  const std::string bytes = Unzstd(compressed.data());
  if (compressed.op_type() == pb::Plan::CompressedOperation::OP_TYPE_COMMAND) {
    ParseInArena(bytes, *plan.mutable_command());
  } else {
    ParseInArena(bytes, *plan.mutable_root());
  }
}

void CheckSameSession(const ClientSession& client, std::string_view observed) {
  if (observed.empty() || observed == client.server_side_id()) return;
  Fail(kSessionChanged, "The session {} was lost, most likely because the server was restarted. Start a new session.",
       client.id());
}

}  // namespace firesteel::core
