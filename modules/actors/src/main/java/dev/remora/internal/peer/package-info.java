/** The control path: handshakes with other nodes, reconnection, and the end of a node. */
@NullMarked
package dev.remora.internal.peer;

import org.jspecify.annotations.NullMarked;
