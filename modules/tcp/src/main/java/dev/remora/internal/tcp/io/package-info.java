/** Sockets, TLS and the reactor, and the links and channels that run on them. */
@NullMarked
package dev.remora.internal.tcp.io;

import org.jspecify.annotations.NullMarked;
