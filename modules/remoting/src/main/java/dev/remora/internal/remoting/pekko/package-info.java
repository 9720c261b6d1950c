/**
 * Every use of Pekko's internals. {@link dev.remora.internal.remoting.pekko.Seam} checks them at
 * start.
 */
@NullMarked
package dev.remora.internal.remoting.pekko;

import org.jspecify.annotations.NullMarked;
