/** What managers say to each other over remoting. */
@NullMarked
package dev.remora.internal.wire;

import org.jspecify.annotations.NullMarked;
