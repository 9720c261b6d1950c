package dev.remora.internal.transport;

import dev.remora.internal.transport.memory.GrantTable;
import dev.remora.internal.transport.spi.Availability;
import java.util.Arrays;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Gives each test two new devices, and a connection from the near one to the far one. */
public abstract class ConnectedDevices {
  protected TestNode near;
  protected TestNode far;
  protected TestConnection connection;

  /** Opens a device whose queues hold 16 requests and whose chunks are a few MiB at the most. */
  protected abstract Availability open(GrantTable grants);

  @BeforeEach
  protected void connect() {
    near = new TestNode(this::open);
    far = new TestNode(this::open);
    connection = new TestConnection(near.device(), far.device());
  }

  @AfterEach
  protected void close() throws Exception {
    for (AutoCloseable resource : Arrays.asList(connection, near, far)) {
      if (resource != null) {
        resource.close();
      }
    }
  }
}
