#include <algorithm>
#include <utility>
#include <vector>

#include "cli/result_writer.h"

namespace firesteel::core {
namespace {

bool IsSpecial(char byte) { return byte == ',' || byte == '"' || byte == '\n' || byte == '\r'; }

/// The empty string is quoted, to tell it from NULL.
void AppendField(std::string_view text, std::string& out) {
  if (!text.empty() && std::ranges::none_of(text, IsSpecial)) {
    out += text;
    return;
  }
  out += '"';
  for (const char byte : text) {
    if (byte == '"') out += '"';
    out += byte;
  }
  out += '"';
}

class CsvWriter final : public ResultWriter {
 public:
  CsvWriter(const Schema& schema, const Settings& settings) {
    for (const Field& field : schema) {
      to_text_.push_back(BindCastToText(field.type, settings));
      AppendField(field.name, pending_header_);
      pending_header_ += ',';
    }
    pending_header_.back() = '\n';
  }

  void Append(const Batch& batch, std::string& out) override {
    out += std::exchange(pending_header_, {});
    std::vector<VectorReader<StringRef>> columns;
    columns.reserve(to_text_.size());
    for (size_t index = 0; index < to_text_.size(); ++index) columns.emplace_back(to_text_[index](batch.column(index)));
    for (size_t row = 0; row < batch.size(); ++row) {
      for (const VectorReader<StringRef>& column : columns) {
        if (!column.IsNull(row)) AppendField(column[row].view(), out);
        out += ',';
      }
      out.back() = '\n';
    }
  }

  void Finish(std::string& out) override { out += pending_header_; }

 private:
  std::vector<CastKernel> to_text_;
  std::string pending_header_;
};

}  // namespace

std::unique_ptr<ResultWriter> NewCsvWriter(const Schema& schema, const Settings& settings) {
  return std::make_unique<CsvWriter>(schema, settings);
}

}  // namespace firesteel::core
