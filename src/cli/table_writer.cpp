#include <algorithm>
#include <utility>
#include <vector>

#include "cli/result_writer.h"
#include "session/show.h"

namespace firesteel::core {
namespace {

/// Column widths depend on every row, so a long result is printed as several tables rather than held whole.
constexpr size_t kPageRows = 10'000;

class TableWriter final : public ResultWriter {
 public:
  TableWriter(Schema schema, const Settings& settings) : schema_(std::move(schema)), settings_(settings) {}

  void Append(const Batch& batch, std::string& out) override {
    for (size_t offset = 0; offset < batch.size();) {
      if (rows_ == kPageRows) Finish(out);
      page_.push_back(batch.Slice(offset, std::min(batch.size() - offset, kPageRows - rows_)));
      offset += page_.back().size();
      rows_ += page_.back().size();
    }
  }

  void Finish(std::string& out) override {
    out += ShowBatches(schema_, page_, {.rows = rows_, .truncate = 0}, settings_);
    page_.clear();
    rows_ = 0;
  }

 private:
  Schema schema_;
  const Settings& settings_;
  std::vector<Batch> page_;
  size_t rows_ = 0;
};

class PlainTextWriter final : public ResultWriter {
 public:
  void Append(const Batch& batch, std::string& out) override {
    const VectorReader<StringRef> texts(batch.column(0));
    for (size_t row = 0; row < batch.size(); ++row) {
      out += texts[row].view();
      if (!out.ends_with('\n')) out += '\n';
    }
  }
};

}  // namespace

std::unique_ptr<ResultWriter> NewTableWriter(const Schema& schema, const Settings& settings) {
  return std::make_unique<TableWriter>(schema, settings);
}

std::unique_ptr<ResultWriter> NewPlainTextWriter() { return std::make_unique<PlainTextWriter>(); }

}  // namespace firesteel::core
