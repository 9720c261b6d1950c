/** Failures, and resources whose release can take several tries. */
@NullMarked
package dev.remora.internal.transport.base;

import org.jspecify.annotations.NullMarked;
