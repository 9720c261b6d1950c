/** What the endpoint service's nodes and clients share. It uses Remora's public API alone. */
@NullMarked
package dev.remora.internal.endpoint;

import org.jspecify.annotations.NullMarked;
