package dev.remora.internal.endpoint;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigFactory;
import dev.remora.internal.benchmarks.pair.Command;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/**
 * The secret that a cluster's nodes and clients share. It is a PKCS #12 file with one private key
 * and its self-signed certificate, which both ends of a TLS connection show and trust.
 */
public final class ClusterKey {
  /** The format needs one. The file's mode is what protects the key. */
  private static final String PASSWORD = "remora-cluster-key";

  private static final String ALIAS = "remora";
  private static final int MOST_BYTES = 1 << 16;

  /**
   * With a known password, more rounds would only slow each command's start. No clock is too wrong
   * for the dates.
   */
  private static final String KEYTOOL_FLAGS =
      "-J-XX:TieredStopAtLevel=1 -J-Dkeystore.pkcs12.keyPbeIterationCount=1"
          + " -J-Dkeystore.pkcs12.certProtectionAlgorithm=NONE"
          + " -J-Dkeystore.pkcs12.macIterationCount=1 -genkeypair -storetype PKCS12 -keyalg EC"
          + " -groupname secp256r1 -dname CN=remora -startdate 1970/01/02 -validity 100000";

  private final Path file;
  private final KeyStore store;

  private ClusterKey(Path file, KeyStore store) {
    this.file = file;
    this.store = store;
  }

  /**
   * Writes a new key that only its owner can read. Returns false, and changes nothing, if the file
   * exists.
   */
  public static boolean generate(Path file) {
    if (Files.exists(file, LinkOption.NOFOLLOW_LINKS)) {
      return false;
    }
    try {
      // Only the owner can enter it.
      Path folder = Files.createTempDirectory(file.toAbsolutePath().getParent(), ".remora-");
      Path draft = folder.resolve("key");
      try {
        runKeytool(draft);
        Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-------"));
        Files.createLink(file, draft);
        return true;
      } finally {
        Files.deleteIfExists(draft);
        Files.delete(folder);
      }
    } catch (FileAlreadyExistsException madeMeanwhile) {
      return false;
    } catch (IOException e) {
      throw Problem.ofFile("write", file, e);
    }
  }

  public static ClusterKey read(Path file) {
    byte[] bytes;
    try {
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        throw new IOException("it is no regular file");
      }
      if (Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ)) {
        throw new IOException("every user can read it; run chmod 600 on it");
      }
      try (InputStream in = Files.newInputStream(file)) {
        bytes = in.readNBytes(MOST_BYTES);
      }
    } catch (IOException e) {
      throw Problem.ofFile("use the key", file, e);
    }
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(new ByteArrayInputStream(bytes), PASSWORD.toCharArray());
      if (!store.isKeyEntry(ALIAS)) {
        throw new IOException("it has no key");
      }
      return new ClusterKey(file.toAbsolutePath(), store);
    } catch (IOException | GeneralSecurityException e) {
      throw Problem.ofFile(
          "use the key",
          file,
          new IOException(
              "it is damaged, or remora keygen did not write it; copy it again, byte for byte", e));
    }
  }

  /** Makes remoting, and with it the TCP transport, use this key and let in no other. */
  Config config() {
    String engine = "pekko.remote.artery.ssl.config-ssl-engine.";
    return ConfigFactory.parseMap(
        Map.of(
            "pekko.remote.artery.transport",
            "tls-tcp",
            "pekko.remote.artery.ssl.ssl-engine-provider",
            "org.apache.pekko.remote.artery.tcp.ConfigSSLEngineProvider",
            engine + "key-store",
            file.toString(),
            engine + "trust-store",
            file.toString(),
            engine + "key-store-password",
            PASSWORD,
            engine + "key-password",
            PASSWORD,
            engine + "trust-store-password",
            PASSWORD,
            engine + "require-mutual-authentication",
            true,
            engine + "hostname-verification",
            false));
  }

  SSLContext context() throws GeneralSecurityException {
    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, PASSWORD.toCharArray());
    var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLSv1.3");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }

  @Override
  public String toString() {
    return file.toString();
  }

  private static void runKeytool(Path draft) {
    List<String> words = new ArrayList<>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    words.addAll(List.of(KEYTOOL_FLAGS.split(" ", -1)));
    words.addAll(List.of("-alias", ALIAS, "-storepass", PASSWORD, "-keystore", draft.toString()));
    Command.run(words);
  }
}
