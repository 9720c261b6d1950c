/** How a connection is made: offers, tickets, the listener and both sides of the handshake. */
@NullMarked
package dev.remora.internal.tcp.connect;

import org.jspecify.annotations.NullMarked;
