/** Reaches nodes over remoting. It never joins their cluster, so its death is no event there. */
@NullMarked
package dev.remora.internal.endpoint.client;

import org.jspecify.annotations.NullMarked;
