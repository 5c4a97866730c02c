// AES, with Spark's layout: the initialisation vector if the mode has one, the ciphertext, and then GCM's tag.
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <algorithm>
#include <array>
#include <string>

#include "functions/always_raising.h"
#include "functions/crypto/openssl.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

using enum TypeId;

// No message shows the data or the key.
constexpr RowError kBadKeyLength{{"INVALID_PARAMETER_VALUE.AES_KEY_LENGTH", "22023", ErrorKind::kRuntime},
                                 "An AES key has 16, 24 or 32 bytes."};
constexpr RowError kBadIvLength{{"INVALID_PARAMETER_VALUE.AES_IV_LENGTH", "22023", ErrorKind::kRuntime},
                                "An initialisation vector has 16 bytes for CBC, and 12 for GCM."};
constexpr RowError kCannotDecrypt{{"INVALID_PARAMETER_VALUE.AES_CRYPTO_ERROR", "22023", ErrorKind::kRuntime},
                                  "A value is damaged, or was encrypted with another key, mode or associated data. "
                                  "try_aes_decrypt gives NULL instead."};
constexpr RowError kUnknownMode{{"UNSUPPORTED_FEATURE.AES_MODE", "0A000", ErrorKind::kRuntime},
                                "AES takes the mode GCM with the padding NONE, or CBC or ECB with the padding PKCS."};
constexpr RowError kTakesNoIv{{"UNSUPPORTED_FEATURE.AES_MODE_IV", "0A000", ErrorKind::kRuntime},
                              "The mode ECB takes no initialisation vector."};
constexpr RowError kTakesNoAssociatedData{{"UNSUPPORTED_FEATURE.AES_MODE_AAD", "0A000", ErrorKind::kRuntime},
                                          "Only the mode GCM takes associated data."};

constexpr size_t kBlockSize = 16;

struct Mode {
  std::string_view name;
  std::string_view padding;
  size_t iv_size;
  size_t tag_size;
};

constexpr auto kModes = std::to_array<Mode>({{"GCM", "NONE", 12, 16}, {"CBC", "PKCS", 16, 0}, {"ECB", "PKCS", 0, 0}});

/// Keeps the latest key expanded.
class Cipher {
 public:
  explicit Cipher(bool encrypts) : encrypts_(encrypts) {}

  RowResult<const Mode*> Prepare(std::string_view key, std::string_view name, std::string_view padding) {
    if (key.size() != 16 && key.size() != 24 && key.size() != 32) return Reject(kBadKeyLength);
    const auto* mode =
        std::ranges::find_if(kModes, [&](const Mode& known) { return EqualsIgnoreCase(known.name, name); });
    if (mode == kModes.end() || (!EqualsIgnoreCase(padding, "DEFAULT") && !EqualsIgnoreCase(padding, mode->padding))) {
      return Reject(kUnknownMode);
    }
    if (context_ == nullptr) context_.reset(EVP_CIPHER_CTX_new());
    const bool is_new = algorithm_ == nullptr || mode != mode_ || key.size() != key_.size();
    if (is_new) {
      algorithm_.reset(EVP_CIPHER_fetch(nullptr, Format("AES-{}-{}", key.size() * 8, mode->name).c_str(), nullptr));
    }
    if (is_new || key != key_) {
      Check(EVP_CipherInit_ex2(context(), is_new ? algorithm_.get() : nullptr, Unsigned(key.data()), nullptr, encrypts_,
                               nullptr) == 1,
            "OpenSSL accepts an AES key");
      key_ = key;
    }
    return mode_ = mode;
  }

  bool Start(std::string_view iv, std::string_view associated) {
    int size = 0;
    return EVP_CipherInit_ex2(context(), nullptr, nullptr, iv.empty() ? nullptr : Unsigned(iv.data()), encrypts_,
                              nullptr) == 1 &&
           (associated.empty() || EVP_CipherUpdate(context(), nullptr, &size, Unsigned(associated.data()),
                                                   static_cast<int>(associated.size())) == 1);
  }

  /// Appends the result. False if the input does not decrypt.
  bool Run(std::string_view input, StringWriter& out) {
    char* result = out.Extend(input.size() + kBlockSize);
    int size = 0;
    int last_size = 0;
    const bool succeeded = EVP_CipherUpdate(context(), Unsigned(result), &size, Unsigned(input.data()),
                                            static_cast<int>(input.size())) == 1 &&
                           EVP_CipherFinal_ex(context(), Unsigned(result + size), &last_size) == 1;
    out.Truncate(static_cast<size_t>(result + size + last_size - out.view().data()));
    if (!succeeded) ERR_clear_error();
    return succeeded;
  }

  bool ReadTag(char* tag) { return EVP_CIPHER_CTX_ctrl(context(), EVP_CTRL_AEAD_GET_TAG, kBlockSize, tag) == 1; }

  bool ExpectTag(std::string_view tag) {
    std::array<char, kBlockSize> copy{};
    std::ranges::copy(tag, copy.begin());
    return EVP_CIPHER_CTX_ctrl(context(), EVP_CTRL_AEAD_SET_TAG, kBlockSize, copy.data()) == 1;
  }

 private:
  EVP_CIPHER_CTX* context() const { return context_.get(); }

  bool encrypts_;
  const Mode* mode_ = nullptr;
  std::string key_;
  OpenSslObject<EVP_CIPHER, EVP_CIPHER_free> algorithm_;
  OpenSslObject<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> context_;
};

/// Draws many at a time, since each call of OpenSSL's generator is slow. A copy shares none of them.
class RandomBytes {
 public:
  RandomBytes() = default;
  RandomBytes(const RandomBytes& /*other*/) {}
  RandomBytes& operator=(const RandomBytes&) = delete;
  ~RandomBytes() = default;

  std::string_view Take(size_t size) {
    if (left_ < size) {
      Check(RAND_bytes(Unsigned(bytes_.data()), static_cast<int>(bytes_.size())) == 1, "OpenSSL gives random bytes");
      left_ = bytes_.size();
    }
    left_ -= size;
    return {bytes_.data() + left_, size};
  }

 private:
  std::array<char, 1024> bytes_{};
  size_t left_ = 0;
};

class Encrypter {
 public:
  RowResult<std::string_view> operator()(std::string_view input, std::string_view key, std::string_view mode_name,
                                         std::string_view padding, std::string_view iv, std::string_view associated,
                                         StringWriter& out) {
    const RowResult<const Mode*> prepared = cipher_.Prepare(key, mode_name, padding);
    if (!prepared) return std::unexpected(prepared.error());
    const Mode& mode = **prepared;
    if (iv.empty()) iv = random_.Take(mode.iv_size);
    if (iv.size() != mode.iv_size) return Reject(mode.iv_size == 0 ? kTakesNoIv : kBadIvLength);
    if (!associated.empty() && mode.tag_size == 0) return Reject(kTakesNoAssociatedData);
    out.Append(iv);
    Check(cipher_.Start(iv, associated) && cipher_.Run(input, out) &&
              (mode.tag_size == 0 || cipher_.ReadTag(out.Extend(mode.tag_size))),
          "OpenSSL encrypts");
    return out.view();
  }

 private:
  Cipher cipher_{true};
  RandomBytes random_;
};

class Decrypter {
 public:
  RowResult<std::string_view> operator()(std::string_view input, std::string_view key, std::string_view mode_name,
                                         std::string_view padding, std::string_view associated, StringWriter& out) {
    const RowResult<const Mode*> prepared = cipher_.Prepare(key, mode_name, padding);
    if (!prepared) return std::unexpected(prepared.error());
    const Mode& mode = **prepared;
    if (!associated.empty() && mode.tag_size == 0) return Reject(kTakesNoAssociatedData);
    if (input.size() < mode.iv_size + mode.tag_size) return Reject(kCannotDecrypt);
    const std::string_view body = input.substr(mode.iv_size, input.size() - mode.iv_size - mode.tag_size);
    if (body.empty() && mode.tag_size == 0) return body;
    const bool decrypted = cipher_.Start(input.substr(0, mode.iv_size), associated) &&
                           (mode.tag_size == 0 || cipher_.ExpectTag(input.substr(input.size() - mode.tag_size))) &&
                           cipher_.Run(body, out);
    if (!decrypted) return Reject(kCannotDecrypt);
    return out.view();
  }

 private:
  Cipher cipher_{false};
};

/// An error usually quotes the line of SQL, which may hold the key. These point at a stand-in.
ScalarBinding BindQuietly(RowLogic logic, const BindRequest& request) {
  const auto text = std::make_shared<const std::string>(Format("{}(...)", request.name));
  const Origin stand_in{.sql = text, .end = static_cast<uint32_t>(text->size())};
  ScalarBinding binding =
      WithOrigin(stand_in, [&] { return logic.Gives(kBinary).AlwaysNullable().Bind(AlwaysRaising(request)); });
  binding.kernel = [stand_in, kernel = std::move(binding.kernel)](const KernelInput& input) {
    return WithOrigin(stand_in, [&] { return kernel(input); });
  };
  return binding;
}

ScalarBinding BindEncrypt(const BindRequest& request) {
  return BindQuietly(RowLogic(Encrypter()).Takes({kBinary, kBinary, kString, kString, kBinary, kBinary}), request);
}

ScalarBinding BindDecrypt(const BindRequest& request) {
  return BindQuietly(RowLogic(Decrypter()).Takes({kBinary, kBinary, kString, kString, kBinary}), request);
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"aes_encrypt"},
                       .summary = "aes_encrypt(bytes, key[, mode, padding, iv, associated]): in the mode GCM (the "
                                  "default), CBC or ECB, with a key of 16, 24 or 32 bytes and by default a random iv.",
                       .example = "SELECT hex(aes_encrypt('a', '0000111122223333', 'ECB'))",
                       .result = "372B194B0B0D8D6A72D20FAF684CF1E2",
                       .min_arguments = 2,
                       .max_arguments = 6,
                       .defaults = {"'GCM'", "'DEFAULT'", "''", "''"},
                       .body = ScalarFunction{BindEncrypt}});
  functions.push_back(
      {.names = {"aes_decrypt", "try_aes_decrypt"},
       .summary = "aes_decrypt(bytes, key[, mode, padding, associated]): the opposite of aes_encrypt.",
       .example = "SELECT string(aes_decrypt(aes_encrypt('a', 'sixteen byte key'), 'sixteen byte key'))",
       .result = "a",
       .min_arguments = 2,
       .max_arguments = 5,
       .defaults = {"'GCM'", "'DEFAULT'", "''"},
       .body = ScalarFunction{BindDecrypt}});
}

const FunctionFamily kAes{"Digests and ciphers", Declare};

}  // namespace
}  // namespace firesteel::core
