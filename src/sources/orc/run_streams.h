#pragma once

#include <algorithm>
#include <cstdint>

#include "sources/orc/stream.h"

// Streams of values in runs. Each row group starts a new run.
namespace firesteel::core::orc_files {

/// Collects values until `kEnough` of them are there to be encoded.
template <typename T, size_t kEnough>
class RunStream : public Stream {
 public:
  using Stream::Stream;

  template <typename ValueAt>
  void Add(size_t count, ValueAt value_at) {
    for (size_t done = 0; done < count;) {
      const size_t before = pending_.size();
      const size_t taken = std::min(count - done, kEnough - before);
      pending_.resize(before + taken);
      T* const out = pending_.data() + before;
      for (size_t index = 0; index < taken; ++index) out[index] = static_cast<T>(value_at(done + index));
      done += taken;
      if (pending_.size() == kEnough) Encode(pending_);
    }
  }

  void StartGroup() override {
    Encode(pending_);
    Stream::StartGroup();
    NoteSkipped(0);
  }

  void Finish() override {
    Encode(pending_);
    Stream::Finish();
  }

 protected:
  size_t pending() const { return pending_.size(); }

  /// Removes what it encodes.
  virtual void Encode(BudgetVector<T>& values) = 0;

 private:
  BudgetVector<T> pending_;
};

enum class Sign : uint8_t { kUnsigned, kSigned };

/// Version 2 of the integer encoding, of which it uses the direct runs and the runs of deltas.
class IntegerStream final : public RunStream<int64_t, 512> {
 public:
  IntegerStream(orc::StreamKind kind, ChunkCompressor& compressor, Sign sign)
      : RunStream(kind, compressor), sign_(sign) {}

 private:
  void Encode(BudgetVector<int64_t>& values) override;

  Sign sign_;
};

class ByteStream final : public RunStream<char, 4096> {
 public:
  using RunStream::RunStream;

 private:
  void Encode(BudgetVector<char>& values) override;
};

/// Takes values of 0 and 1. A row group may start within a byte.
class BitStream final : public RunStream<uint8_t, 8192> {
 public:
  using RunStream::RunStream;

  void StartGroup() override;
  void Finish() override;

 private:
  void Encode(BudgetVector<uint8_t>& values) override;
};

}  // namespace firesteel::core::orc_files
