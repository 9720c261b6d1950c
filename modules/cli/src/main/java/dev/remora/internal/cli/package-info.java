/** The {@code remora} command. It uses Remora's public API only. */
@NullMarked
package dev.remora.internal.cli;

import org.jspecify.annotations.NullMarked;
