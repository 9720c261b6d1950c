/** The owner's allocator, which cuts the data file into slabs and cells. */
@NullMarked
package dev.remora.internal.shm.alloc;

import org.jspecify.annotations.NullMarked;
