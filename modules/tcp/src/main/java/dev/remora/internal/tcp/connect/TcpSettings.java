package dev.remora.internal.tcp.connect;

import dev.remora.internal.tcp.io.Tls;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How a TCP device listens and connects.
 *
 * @param host the name or address to bind to; null for a node that no peer can ask to listen
 * @param port zero for any free one
 * @param advertisedPort zero for the port that was bound
 * @param maxUnproven how many connections may be waiting to send their ticket, besides the expected
 *     ones
 * @param windowBytes how many bytes a link may have in flight
 * @param tls null for no encryption
 */
public record TcpSettings(
    @Nullable String host,
    int port,
    String advertisedHost,
    int advertisedPort,
    Duration handshakeTimeout,
    int maxUnproven,
    long windowBytes,
    Duration spin,
    @Nullable Tls tls) {}
