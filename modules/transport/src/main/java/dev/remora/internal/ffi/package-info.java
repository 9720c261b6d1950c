/** What the modules that call C have in common. */
@NullMarked
package dev.remora.internal.ffi;

import org.jspecify.annotations.NullMarked;
