/** Calls to Linux and its C library, and thread helpers. */
@NullMarked
package dev.remora.internal.transport.os;

import org.jspecify.annotations.NullMarked;
