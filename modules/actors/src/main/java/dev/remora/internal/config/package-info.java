/** Reads and checks the settings. */
@NullMarked
package dev.remora.internal.config;

import org.jspecify.annotations.NullMarked;
