package dev.remora.internal.remoting.pekko;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.function.Supplier;
import org.apache.pekko.actor.ActorRef;
import org.apache.pekko.actor.Address;
import org.apache.pekko.actor.EmptyLocalActorRef;
import org.apache.pekko.actor.ExtendedActorSystem;
import org.apache.pekko.actor.InternalActorRef;
import org.apache.pekko.remote.RemoteActorRef;
import org.apache.pekko.remote.RemoteActorRefProvider;
import org.apache.pekko.remote.RemoteTransport;
import org.apache.pekko.remote.UniqueAddress;
import org.apache.pekko.remote.artery.ArteryTransport;
import org.apache.pekko.remote.artery.Association;
import org.apache.pekko.remote.artery.AssociationState;
import org.apache.pekko.remote.artery.InboundEnvelope;
import org.apache.pekko.remote.artery.MessageDispatcher;
import org.apache.pekko.remote.artery.Quarantined;
import org.apache.pekko.remote.artery.ReusableInboundEnvelope;
import org.jspecify.annotations.Nullable;

/** A node's real transport, and the end of its inbound streams. Thread-safe. */
public final class Artery {
  /** Room for the paths, the manifest and the instruments' data in one of Artery's frames. */
  private static final int HEADER_BYTES = 4096;

  private final ExtendedActorSystem system;
  private final RemoteActorRefProvider provider;
  private final ArteryTransport transport;
  private final MessageDispatcher dispatcher;

  /** To be called while Artery starts, and before {@link #divert}. */
  public Artery(ExtendedActorSystem system) {
    this.system = system;
    provider = (RemoteActorRefProvider) system.provider();
    transport = (ArteryTransport) provider.transport();
    dispatcher = new MessageDispatcher(system, provider);
  }

  /**
   * Gives a diversion the messages of all remote actor refs that are made from now on. The
   * diversion is made only once this is sure to work.
   */
  public void divert(Supplier<Diversion> factory) throws ReflectiveOperationException {
    Field internals = RemoteActorRefProvider.class.getDeclaredField("_internals");
    internals.setAccessible(true);
    Constructor<?> make =
        internals.getType().getConstructor(RemoteTransport.class, InternalActorRef.class);
    var diverting = new DivertingTransport(system, provider, transport, factory);
    internals.set(provider, make.newInstance(diverting, provider.remoteDaemon()));
  }

  /** The diversion of a system on which {@link #divert} has worked. */
  public static Diversion diversionOf(ExtendedActorSystem system) {
    return ((DivertingTransport) ((RemoteActorRefProvider) system.provider()).transport())
        .diversion;
  }

  public void send(Object message, @Nullable ActorRef sender, ActorRef recipient) {
    transport.send(message, sender, (RemoteActorRef) recipient);
  }

  /** Whether a message of that serialized size is sure to fit one of Artery's frames. */
  public boolean fits(int bytes, ActorRef recipient) {
    var settings = transport.settings();
    boolean large =
        transport.largeMessageChannelEnabled()
            && settings.LargeMessageDestinations().find(recipient.path().elements()).isDefined();
    return bytes
        <= (large
                ? settings.Advanced().MaximumLargeFrameSize()
                : settings.Advanced().MaximumFrameSize())
            - HEADER_BYTES;
  }

  /** How many messages may be sent at once, with little risk that Artery's queue drops some. */
  public int burst() {
    var settings = transport.settings().Advanced();
    int queue = settings.OutboundMessageQueueSize();
    int shortest =
        transport.largeMessageChannelEnabled()
            ? Math.min(queue, settings.OutboundLargeMessageQueueSize())
            : queue;
    return Math.max(1, shortest / 3);
  }

  /** The present incarnation at an address. Null if it is quarantined, or Artery shuts down. */
  public @Nullable Contact contact(Address address) {
    try {
      var contact = new Contact(transport.association(address));
      return contact.isCurrent() ? contact : null;
    } catch (ArteryTransport.ShuttingDown$ _) {
      return null;
    }
  }

  /** The node with that UID, or null if it has not shaken hands with Artery or is quarantined. */
  public @Nullable Origin origin(long uid) {
    Association association = transport.association(uid);
    return association == null || association.associationState().isQuarantined(uid)
        ? null
        : new Origin(association, uid);
  }

  public ActorRef resolve(String path) {
    return provider.resolveActorRef(path);
  }

  /** Whether {@link #resolve} has found no actor. */
  public static boolean isMissing(ActorRef resolved) {
    return resolved instanceof EmptyLocalActorRef;
  }

  /** Whether {@link #resolve} has found no actor where another node deploys its actors. */
  public static boolean isUndeployed(ActorRef resolved) {
    return isMissing(resolved) && resolved.path().elements().head().equals("remote");
  }

  /** By reflection, because Pekko 1.1 has no such method. There, no quarantine is harmless. */
  private static boolean isHarmless(AssociationState state, long uid) {
    try {
      return (boolean)
          AssociationState.class.getMethod("quarantinedButHarmless", long.class).invoke(state, uid);
    } catch (ReflectiveOperationException _) {
      return false;
    }
  }

  /** A node that messages come from. */
  public final class Origin {
    private final Association association;
    private final long uid;

    private Origin(Association association, long uid) {
      this.association = association;
      this.uid = uid;
    }

    public Address address() {
      return association.remoteAddress();
    }

    /** Whether the node is still the one at its address, and is not quarantined. */
    public boolean isCurrent() {
      var state = association.associationState();
      return !state.isQuarantined(uid)
          && !association.isRemovedAfterQuarantined()
          && state.uniqueRemoteAddress().forall(it -> it.uid() == uid);
    }

    /** Delivers as Artery does, under its rules for quarantine, untrusted mode and selections. */
    public void dispatch(Object message, @Nullable ActorRef sender, ActorRef recipient) {
      var state = association.associationState();
      if (!state.isQuarantined(uid)) {
        dispatcher.dispatch(envelope(message, sender, recipient));
      } else if (!isHarmless(state, uid)) {
        transport.sendControl(
            address(),
            new Quarantined(transport.localAddress(), new UniqueAddress(address(), uid)));
      }
    }

    InboundEnvelope envelope(Object message, @Nullable ActorRef sender, ActorRef recipient) {
      return new ReusableInboundEnvelope()
          .init((InternalActorRef) recipient, sender, uid, 0, "", (byte) 0, null, association, 0)
          .withMessage(message);
    }
  }
}
