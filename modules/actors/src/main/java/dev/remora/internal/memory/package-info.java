/** The life of regions and their grants. */
@NullMarked
package dev.remora.internal.memory;

import org.jspecify.annotations.NullMarked;
