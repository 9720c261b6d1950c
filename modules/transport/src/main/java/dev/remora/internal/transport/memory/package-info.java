/** Memory and the grants on it. */
@NullMarked
package dev.remora.internal.transport.memory;

import org.jspecify.annotations.NullMarked;
