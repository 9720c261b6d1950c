package dev.remora.internal.verbs.core;

import dev.remora.internal.transport.spi.Carrier;

/** The steps in which a {@link Dial} opens one kind of connection. Failures are exceptions. */
public interface Attempt<T extends Carrier> {
  byte[] offer();

  /** Makes the queue pairs ready to send to the peer. */
  void connect(byte[] answer);

  /** Posts a request whose completion shows that packets cross the fabric. */
  void sendProbe();

  /** Has {@code wake} run when the probe may have ended, and returns whether it has succeeded. */
  boolean pollProbe(Runnable wake);

  /** Hands all native objects over to the carrier. */
  T finish();

  /** Frees all native objects, in place of {@link #finish}. */
  void close();
}
