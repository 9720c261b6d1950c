package dev.remora.internal.manager;

import dev.remora.internal.tcp.io.Tls;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.typed.ActorSystem;
import org.apache.pekko.remote.artery.tcp.SSLEngineProvider;
import org.apache.pekko.remote.artery.tcp.SSLEngineProviderSetup;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The keys and the rules of trust of Artery's {@code tls-tcp}, for the TCP transport. */
record RemotingTls(SSLEngineProvider provider, String ownName) implements Tls {
  /** Finds the provider where Artery does: in the system's set-up, or else by its class. */
  static RemotingTls of(ActorSystem<?> typed) {
    var system = (ExtendedActorSystem) typed.classicSystem();
    String host = typed.address().getHost().orElseThrow();
    Optional<SSLEngineProviderSetup> setup =
        system.settings().setup().get(SSLEngineProviderSetup.class);
    if (setup.isPresent()) {
      return new RemotingTls(setup.get().sslEngineProvider().apply(system), host);
    }
    String name =
        system.settings().config().getString("pekko.remote.artery.ssl.ssl-engine-provider");
    List<Tuple2<Class<?>, Object>> arguments =
        List.of(new Tuple2<>(org.apache.pekko.actor.ActorSystem.class, system));
    ClassTag<SSLEngineProvider> type = ClassTag.apply(SSLEngineProvider.class);
    return new RemotingTls(
        system
            .dynamicAccess()
            .createInstanceFor(name, CollectionConverters.asScala(arguments).toList(), type)
            .get(),
        host);
  }

  @Override
  public SSLEngine newEngine(boolean asClient, String host, int port) {
    return asClient
        ? provider.createClientSSLEngine(host, port)
        : provider.createServerSSLEngine(host, port);
  }

  @Override
  public void verify(boolean asClient, String host, SSLSession session) throws IOException {
    var objection =
        asClient
            ? provider.verifyClientSession(host, session)
            : provider.verifyServerSession(host, session);
    if (objection.isDefined()) {
      throw new SSLPeerUnverifiedException(objection.get().toString());
    }
  }
}
