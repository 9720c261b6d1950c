/**
 * GPU memory, through the CUDA driver API. The driver is loaded at the first use, and may be
 * absent. The driver is thread-safe, and each call here makes its context current for as long as it
 * runs, because actors move between threads.
 */
@NullMarked
package dev.remora.internal.cuda;

import org.jspecify.annotations.NullMarked;
