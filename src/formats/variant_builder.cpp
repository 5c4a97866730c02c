#include "formats/variant_builder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "formats/decimals.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDuplicateKey{"VARIANT_DUPLICATE_KEY", "22023", ErrorKind::kRuntime};
constexpr ErrorClass kVariantTooLarge{"VARIANT_SIZE_LIMIT", "22023", ErrorKind::kRuntime};

constexpr size_t kLongestShortString = 63;
constexpr size_t kScannedKeys = 32;

size_t WidthOf(size_t largest) { return (std::bit_width(largest | 1U) + 7) / 8; }

char* StoreSize(size_t value, size_t width, char* out) {
  for (; width > 0; --width, value >>= 8U) *out++ = static_cast<char>(value);
  return out;
}

char FirstByte(VariantShape shape, size_t details) {
  return static_cast<char>((details * 4) + static_cast<size_t>(shape));
}

void CheckSize(size_t bytes) {
  if (bytes > VariantBuilder::kMaxSize) Fail(kVariantTooLarge, "A VARIANT value may take at most 128 MiB.");
}

}  // namespace

void VariantBuilder::Clear() {
  value_.Truncate(0);
  parts_.clear();
  keys_.clear();
  if (!later_ids_.empty()) later_ids_.clear();
}

void VariantBuilder::AddInteger(int64_t value) {
  if (std::in_range<int8_t>(value)) return Add(VariantTag::kInt8, static_cast<int8_t>(value));
  if (std::in_range<int16_t>(value)) return Add(VariantTag::kInt16, static_cast<int16_t>(value));
  if (std::in_range<int32_t>(value)) return Add(VariantTag::kInt32, static_cast<int32_t>(value));
  Add(VariantTag::kInt64, value);
}

void VariantBuilder::AddDecimal(Int128 unscaled, int scale) {
  constexpr int kInt32Digits = 9;
  const auto fits = [&](int digits) { return scale <= digits && FitsPrecision(unscaled, digits); };
  const auto add = [&](VariantTag tag, auto value) {
    Add(tag, static_cast<uint8_t>(scale));
    AddBytesOf(value);
  };
  if (fits(kInt32Digits)) return add(VariantTag::kDecimal4, static_cast<int32_t>(unscaled));
  if (fits(DataType::kMaxShortPrecision)) return add(VariantTag::kDecimal8, static_cast<int64_t>(unscaled));
  add(VariantTag::kDecimal16, unscaled);
}

void VariantBuilder::AddString(std::string_view text) {
  if (text.size() <= kLongestShortString) {
    value_.Append(FirstByte(VariantShape::kShortString, text.size()));
  } else {
    Add(VariantTag::kString, static_cast<uint32_t>(text.size()));
  }
  value_.Append(text);
}

void VariantBuilder::AddBinary(std::string_view bytes) {
  Add(VariantTag::kBinary, static_cast<uint32_t>(bytes.size()));
  value_.Append(bytes);
}

void VariantBuilder::AddVariant(VariantView value) {
  const TypeId type = value.type();
  if (type != TypeId::kStruct && type != TypeId::kArray) return value_.Append(value.ScalarEncoding());
  const VariantView::Parts parts = value.parts();
  const Mark mark = Open();
  for (size_t index = 0; index < parts.size(); ++index) {
    type == TypeId::kStruct ? StartMember(parts.key(index)) : StartElement();
    AddVariant(parts[index]);
  }
  if (type == TypeId::kArray) return CloseArray(mark);
  if (!CloseObject(mark)) FailDuplicateKey();
}

size_t VariantBuilder::IdOf(std::string_view key) {
  const std::span first_keys = std::span(keys_).first(std::min(keys_.size(), kScannedKeys));
  if (const auto found = std::ranges::find(first_keys, key); found != first_keys.end()) {
    return found - first_keys.begin();
  }
  const size_t id =
      keys_.size() < kScannedKeys ? keys_.size() : later_ids_.try_emplace(key, keys_.size()).first->second;
  if (id == keys_.size()) keys_.push_back(key);
  return id;
}

bool VariantBuilder::CloseObject(Mark mark) {
  const std::span members = std::span(parts_).subspan(mark.first_part);
  // Of equal keys, the last comes first.
  std::ranges::sort(members, [](const Part& left, const Part& right) {
    return left.id == right.id ? left.offset > right.offset : left.key < right.key;
  });
  if (const auto repeated = std::ranges::adjacent_find(members, {}, &Part::id); repeated != members.end()) {
    duplicate_key_ = repeated->key;
    if (!allows_duplicate_keys_) return false;
    parts_.resize(parts_.size() - std::ranges::unique(members, {}, &Part::id).size());
  }
  Close(mark, VariantShape::kObject);
  return true;
}

void VariantBuilder::FailDuplicateKey() const {
  Fail(kDuplicateKey, "An object in a VARIANT cannot have the key {} twice.", QuoteName(duplicate_key_));
}

/// The header's size is known only now, so the values move up to make room for it.
void VariantBuilder::Close(Mark mark, VariantShape shape) {
  CheckSize(value_.size());
  const std::span parts = std::span(parts_).subspan(mark.first_part);
  const bool is_object = shape == VariantShape::kObject;
  const size_t data_size = value_.size() - mark.offset;
  const size_t offset_width = WidthOf(data_size);
  const bool is_large = WidthOf(parts.size()) > 1;
  const size_t count_width = is_large ? sizeof(uint32_t) : 1;
  size_t id_width = is_object ? 1 : 0;
  if (is_object) {
    for (const Part& part : parts) id_width = std::max(id_width, WidthOf(part.id));
  }
  const size_t header_size = 1 + count_width + (parts.size() * (id_width + offset_width)) + offset_width;

  char* out = value_.Reserve(header_size) - data_size;
  std::memmove(out + header_size, out, data_size);
  value_.Commit(out + header_size + data_size);
  const size_t large_flag = is_large ? 4 : 0;
  *out++ = FirstByte(shape, (is_object ? (large_flag + id_width - 1) * 4 : large_flag) + offset_width - 1);
  out = StoreSize(parts.size(), count_width, out);
  for (const Part& part : parts) out = StoreSize(part.id, id_width, out);
  for (const Part& part : parts) out = StoreSize(part.offset - mark.offset, offset_width, out);
  StoreSize(data_size, offset_width, out);
  parts_.resize(mark.first_part);
}

std::string_view VariantBuilder::Finish() {
  size_t key_bytes = 0;
  for (const std::string_view key : keys_) key_bytes += key.size();
  CheckSize(std::max(key_bytes, value_.size()));
  const size_t width = WidthOf(std::max(key_bytes, keys_.size()));
  slot_.Truncate(0);
  char* out = slot_.Reserve(1 + ((keys_.size() + 2) * width) + key_bytes + value_.size());
  *out++ = static_cast<char>(kVariantVersion | ((width - 1) << 6U));
  out = StoreSize(keys_.size(), width, out);
  out = StoreSize(0, width, out);
  size_t end = 0;
  for (const std::string_view key : keys_) {
    end += key.size();
    out = StoreSize(end, width, out);
  }
  for (const std::string_view key : keys_) out = std::ranges::copy(key, out).out;
  slot_.Commit(std::ranges::copy(value_.view(), out).out);
  return slot_.view();
}

}  // namespace firesteel::core
