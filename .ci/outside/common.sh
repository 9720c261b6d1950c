#!/usr/bin/env bash
# For the scripts that use Remora from projects outside the checkout, as docs/use/install.md tells users to.
shopt -s extglob nullglob
root=$PWD scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
jdk=$(deploy/find-jdk)
repository=${REMORA_REPOSITORY:-$scratch/repository}

fail() {
  echo "$1" >&2
  exit 1
}

maven() {
  JAVA_HOME=$jdk MAVEN_OPTS="--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow ${MAVEN_OPTS:-}" \
    mvn -B -q -Dmaven.repo.local="$repository" "$@"
}

# Installs the last commit into a repository that shares every download with the usual one, but nothing of dev.remora.
install_library() {
  local group
  [ ! -d "$repository" ] || return 0
  mkdir -p "$repository/dev"
  for group in "$HOME"/.m2/repository/{!(dev),dev/!(remora)}; do
    ln -s "$group" "$repository/${group#"$HOME"/.m2/repository/}"
  done
  git -c advice.detachedHead=false clone -q --depth 1 "file://$root" "$scratch/clone"
  (cd "$scratch/clone" && mvn -B -q -Dmaven.repo.local="$repository" install -Dlibrary)
}

# dependency GROUP ARTIFACT [VERSION]
dependency() {
  echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId>${3:+<version>$3</version>}</dependency>"
}

# project NAME BEFORE AFTER makes one with the manual's dependencies, between those two texts, and enters it.
project() {
  local snippet
  snippet=$("$root/.ci/code-block" xml "$root/docs/use/install.md")
  snippet=${snippet/$'\n<dependencies>'/$'\n<dependencies>'$2}
  snippet=${snippet%</dependencies>}$3'</dependencies>'
  mkdir -p "$scratch/$1/src/main/java"
  cd "$scratch/$1" || exit
  sed '/<!-- dependencies -->/r /dev/stdin' "$root/.ci/outside/pom.xml" <<<"$snippet" >pom.xml
}

build() {
  maven compile dependency:copy-dependencies -DoutputDirectory=lib -DexcludeTypes=pom
}

# run LINE ARGUMENT... runs a JVM, which must print that line, and no warning of its own or of Remora's.
run() {
  timeout 300 "$jdk/bin/java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC --sun-misc-unsafe-memory-access=allow \
    "${@:2}" >out 2>errors || fail "$(cat out errors)"
  grep -x "$1" out || fail "the program printed: $(cat out errors)"
  if grep -E 'WARNING|WARN .*(remora|ManifestInfo)' errors; then fail 'the JVM or Remora has warned'; fi
}
