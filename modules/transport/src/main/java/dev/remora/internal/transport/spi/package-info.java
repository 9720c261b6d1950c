/** What a transport implements: devices, links and channels. */
@NullMarked
package dev.remora.internal.transport.spi;

import org.jspecify.annotations.NullMarked;
