/** The insides of the public values, and their formats. */
@NullMarked
package dev.remora.internal.value;

import org.jspecify.annotations.NullMarked;
