package dev.remora.internal.remoting.pekko;

import java.util.function.Supplier;
import org.apache.pekko.Done;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.remote.RemoteActorRef;
import org.apache.pekko.remote.RemoteActorRefProvider;
import org.apache.pekko.remote.UniqueAddress;
import org.apache.pekko.remote.artery.ArteryTransport;
import org.apache.pekko.remote.artery.Association;
import org.apache.pekko.remote.artery.tcp.ArteryTcpTransport;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Set;
import scala.concurrent.Future;

/**
 * Stands where the provider keeps its transport. It is never started: it diverts {@code send}, and
 * leaves all else to the real transport. It extends a transport of Artery because Pekko tests for
 * that type.
 */
final class DivertingTransport extends ArteryTcpTransport {
  final Diversion diversion;
  private final ArteryTransport real;

  DivertingTransport(
      ExtendedActorSystem system,
      RemoteActorRefProvider provider,
      ArteryTransport real,
      Supplier<Diversion> diversion) {
    super(system, provider, false);
    this.real = real;
    this.diversion = diversion.get();
  }

  @Override
  public void send(Object message, @Nullable ActorRef sender, RemoteActorRef recipient) {
    diversion.send(message, sender, recipient);
  }

  @Override
  public UniqueAddress localAddress() {
    return real.localAddress();
  }

  @Override
  public UniqueAddress bindAddress() {
    return real.bindAddress();
  }

  @Override
  public Address defaultAddress() {
    return real.defaultAddress();
  }

  @Override
  public Set<Address> addresses() {
    return real.addresses();
  }

  @Override
  public Set<Address> remoteAddresses() {
    return real.remoteAddresses();
  }

  @Override
  public Association association(Address address) {
    return real.association(address);
  }

  @Override
  public Association association(long uid) {
    return real.association(uid);
  }

  @Override
  public void quarantine(Address address, Option<Object> uid, String reason) {
    real.quarantine(address, uid, reason);
  }

  @Override
  public void quarantine(Address address, Option<Object> uid, String reason, boolean harmless) {
    real.quarantine(address, uid, reason, harmless);
  }

  @Override
  public Future<Object> managementCommand(Object command) {
    return real.managementCommand(command);
  }

  @Override
  public Future<Done> shutdown() {
    return real.shutdown();
  }
}
