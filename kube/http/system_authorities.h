#pragma once

#include <unistd.h>

#include <cstdlib>

// Where this system keeps the authorities that it trusts. libcurl knows only where Debian does, and our
// archive and wheel take it to other distributions. The places and variables are those that kubectl reads.
namespace stowage::kube {

// Null if there is none.
inline const char* system_authorities_file() {
  if (const char* named = std::getenv("SSL_CERT_FILE"); named != nullptr && *named != '\0') return named;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/pki/tls/cacert.pem",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(path, R_OK) == 0) return path;
  }
  return nullptr;
}

inline const char* system_authorities_folder() {
  const char* named = std::getenv("SSL_CERT_DIR");
  return named != nullptr && *named != '\0' ? named : "/etc/ssl/certs";
}

}  // namespace stowage::kube
