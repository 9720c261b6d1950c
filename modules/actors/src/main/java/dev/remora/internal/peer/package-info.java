/** The connections to one other node, and the operations that wait for them. */
@NullMarked
package dev.remora.internal.peer;

import org.jspecify.annotations.NullMarked;
