/**
 * The content of the public values, and other plain values. Does not depend on the public package.
 */
@NullMarked
package dev.remora.internal.model;

import org.jspecify.annotations.NullMarked;
