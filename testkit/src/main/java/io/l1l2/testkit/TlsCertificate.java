package io.l1l2.testkit;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate for 127.0.0.1 and localhost. Its files go with its server. */
public final class TlsCertificate {
  private static final String PASSWORD = "testkit";

  private final Path directory;
  private final SSLContext sslContext;

  TlsCertificate(Path directory) {
    this.directory = directory;
    Path keyStore = directory.resolve("server.p12");
    List<String> keytool = new ArrayList<>(List.of(Programs.inJdk("keytool"), "-genkeypair"));
    keytool.addAll(List.of("-alias", "redis", "-keyalg", "EC", "-dname", "CN=localhost"));
    keytool.addAll(List.of("-ext", "san=ip:127.0.0.1,dns:localhost", "-startdate", "-1d"));
    keytool.addAll(List.of("-keystore", keyStore.toString(), "-storepass", PASSWORD));
    Programs.run(keytool);
    try {
      KeyStore keys = KeyStore.getInstance(keyStore.toFile(), PASSWORD.toCharArray());
      writePem(pem(), "CERTIFICATE", keys.getCertificate("redis").getEncoded());
      writePem(key(), "PRIVATE KEY", keys.getKey("redis", PASSWORD.toCharArray()).getEncoded());

      KeyStore trusted = KeyStore.getInstance("PKCS12");
      trusted.load(null, null);
      trusted.setCertificateEntry("redis", keys.getCertificate("redis"));
      try (OutputStream out = Files.newOutputStream(trustStore())) {
        trusted.store(out, PASSWORD.toCharArray());
      }
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init(trusted);
      sslContext = SSLContext.getInstance("TLS");
      sslContext.init(null, trust.getTrustManagers(), null);
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException("Cannot generate a certificate", e);
    }
  }

  /** The certificate as a PEM file. */
  public Path pem() {
    return directory.resolve("certificate.pem");
  }

  /** A PKCS12 file that trusts only this certificate. */
  public Path trustStore() {
    return directory.resolve("trust.p12");
  }

  public String trustStorePassword() {
    return PASSWORD;
  }

  /** A context that trusts only this certificate. */
  public SSLContext sslContext() {
    return sslContext;
  }

  Path key() {
    return directory.resolve("key.pem");
  }

  private static void writePem(Path file, String label, byte[] content) throws IOException {
    String text = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(content);
    Files.write(
        file, List.of("-----BEGIN " + label + "-----", text, "-----END " + label + "-----"));
  }
}
