package com.dbw.postgres.internal.connection;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.spec.PKCS8EncodedKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMException;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.bc.BcPEMDecryptorProvider;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.bouncycastle.pkcs.jcajce.JcePKCSPBEInputDecryptorProviderBuilder;

/** A client's key as OpenSSL writes it. The driver reads only plain PKCS#8 of an RSA key. */
final class PemClientKey {
  private PemClientKey() {}

  /** Returns key managers that offer the key with its certificates. */
  static KeyManager[] managers(Path keyFile, Path certificateFile, char[] password)
      throws IOException, GeneralSecurityException {
    Certificate[] chain;
    try (InputStream in = Files.newInputStream(certificateFile)) {
      chain =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(in)
              .toArray(Certificate[]::new);
    }
    if (chain.length == 0) {
      throw new KeyException(certificateFile + " holds no certificate");
    }
    PKCS8EncodedKeySpec key = new PKCS8EncodedKeySpec(read(keyFile, password).getEncoded());
    KeyFactory keys = KeyFactory.getInstance(chain[0].getPublicKey().getAlgorithm());
    char[] unprotected = {};
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("client", keys.generatePrivate(key), unprotected, chain);
    KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
    managers.init(store, unprotected);
    return managers.getKeyManagers();
  }

  /** The file may also hold a curve's parameters, or the certificate. */
  private static PrivateKeyInfo read(Path file, char[] password) throws IOException, KeyException {
    try (PEMParser parser = new PEMParser(Files.newBufferedReader(file, ISO_8859_1))) {
      for (Object item = parser.readObject(); item != null; item = parser.readObject()) {
        if (item instanceof PrivateKeyInfo key) {
          return key;
        } else if (item instanceof PEMKeyPair pair) {
          return pair.getPrivateKeyInfo();
        } else if (item instanceof PEMEncryptedKeyPair pair) {
          return pair.decryptKeyPair(new BcPEMDecryptorProvider(password)).getPrivateKeyInfo();
        } else if (item instanceof PKCS8EncryptedPrivateKeyInfo key) {
          return key.decryptPrivateKeyInfo(
              new JcePKCSPBEInputDecryptorProviderBuilder()
                  .setProvider(new BouncyCastleProvider())
                  .build(password));
        }
      }
    } catch (PEMException | PKCSException e) {
      throw new KeyException(file + " is damaged, or sslpassword is missing or wrong", e);
    }
    throw new KeyException(file + " holds no private key");
  }
}
