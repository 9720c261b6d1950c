/**
 * The insides of the public values, and other plain values. It knows nothing of the public package.
 */
@NullMarked
package dev.remora.internal.model;

import org.jspecify.annotations.NullMarked;
