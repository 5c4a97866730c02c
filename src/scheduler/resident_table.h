#pragma once

#include <cstdint>
#include <memory>

#include "plan/table.h"

namespace firesteel::core {

/// A table whose rows stay in this process. It saves itself as a reference, which loads for as long as it lives.
class ResidentTable : public Table, public std::enable_shared_from_this<ResidentTable> {
 public:
  explicit ResidentTable(Schema schema);
  ResidentTable(const ResidentTable&) = delete;
  ResidentTable& operator=(const ResidentTable&) = delete;
  ~ResidentTable() override;

  const Schema& schema() const final { return schema_; }
  Payload Save() const final;

 private:
  Schema schema_;
  uint64_t serial_;
};

}  // namespace firesteel::core
