/** The actors that own devices. */
@NullMarked
package dev.remora.internal.device;

import org.jspecify.annotations.NullMarked;
