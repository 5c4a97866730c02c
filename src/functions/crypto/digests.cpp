#include <openssl/evp.h>
#include <zlib.h>

#include <array>

#include "functions/crypto/openssl.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/hex_digits.h"

namespace firesteel::core {
namespace {

/// Gives one algorithm's digests in hexadecimal.
class Digester {
 public:
  explicit Digester(const char* algorithm) : name_(algorithm) {}

  std::string_view operator()(std::string_view bytes, StringWriter& out) {
    if (algorithm_ == nullptr) Load();
    std::array<char, EVP_MAX_MD_SIZE> digest;
    unsigned size = 0;
    Check(EVP_DigestInit_ex2(context_.get(), algorithm_.get(), nullptr) == 1 &&
              EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1 &&
              EVP_DigestFinal_ex(context_.get(), Unsigned(digest.data()), &size) == 1,
          "OpenSSL computes a digest");
    char* digits = out.Extend(size_t{2} * size);
    for (size_t index = 0; index < size; ++index) WriteLowerHexByte(digest[index], digits + (2 * index));
    return out.view();
  }

 private:
  void Load() {
    context_.reset(EVP_MD_CTX_new());
    algorithm_.reset(EVP_MD_fetch(nullptr, name_, nullptr));
    if (algorithm_ == nullptr) Fail(kUnsupportedFeature, "OpenSSL's configuration does not allow {}.", name_);
  }

  const char* name_;
  OpenSslObject<EVP_MD, EVP_MD_free> algorithm_;
  OpenSslObject<EVP_MD_CTX, EVP_MD_CTX_free> context_;
};

class Sha2 {
 public:
  std::optional<std::string_view> operator()(std::string_view bytes, int32_t bits, StringWriter& out) {
    if (bits == 256 || bits == 0) return sha256_(bytes, out);
    if (bits == 224) return sha224_(bytes, out);
    if (bits == 384) return sha384_(bytes, out);
    if (bits == 512) return sha512_(bytes, out);
    return std::nullopt;
  }

 private:
  Digester sha224_{"SHA224"};
  Digester sha256_{"SHA256"};
  Digester sha384_{"SHA384"};
  Digester sha512_{"SHA512"};
};

int64_t Crc32(std::string_view bytes) { return static_cast<int64_t>(crc32_z(0, Unsigned(bytes.data()), bytes.size())); }

ScalarFunction OnBytes(RowLogic logic) { return RowFunction(logic.Takes({TypeId::kBinary})); }

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"md5"},
                       .summary = "The MD5 digest, in hexadecimal.",
                       .example = "SELECT md5('a')",
                       .result = "0cc175b9c0f1b6a831c399e269772661",
                       .min_arguments = 1,
                       .body = OnBytes(Digester("MD5"))});
  functions.push_back({.names = {"sha1", "sha"},
                       .summary = "The SHA-1 digest, in hexadecimal.",
                       .example = "SELECT sha1('a')",
                       .result = "86f7e437faa5a7fce15d1ddcb9eaeaea377667b8",
                       .min_arguments = 1,
                       .body = OnBytes(Digester("SHA1"))});
  functions.push_back(
      {.names = {"sha2"},
       .summary = "sha2(bytes, bits): the SHA-2 digest of 224, 256 (or 0), 384 or 512 bits, in hexadecimal; else NULL.",
       .example = "SELECT left(sha2('a', 256), 16)",
       .result = "ca978112ca1bbdca",
       .min_arguments = 2,
       .body = RowFunction(RowLogic(Sha2()).Takes({TypeId::kBinary, TypeId::kInt}))});
  functions.push_back({.names = {"crc32"},
                       .summary = "The CRC-32 checksum.",
                       .example = "SELECT crc32('a')",
                       .result = "3904355907",
                       .min_arguments = 1,
                       .body = OnBytes(Logic<Crc32>())});
}

const FunctionFamily kDigests{"Digests and ciphers", Declare};

}  // namespace
}  // namespace firesteel::core
