# In the unpacked tarball: docker build -f deploy/Dockerfile -t remora .
FROM eclipse-temurin:25-jre

RUN apt-get update \
  && apt-get install -y --no-install-recommends ibverbs-providers libibverbs1 \
  && rm -rf /var/lib/apt/lists/* \
  && groupadd --gid 10001 remora \
  && useradd --uid 10001 --gid 10001 --create-home --shell /usr/sbin/nologin remora

COPY jars /opt/remora/jars
COPY conf /opt/remora/conf
COPY deploy/find-jdk /opt/remora/deploy/
COPY remora /opt/remora/
ENV PATH=/opt/remora:$PATH
# No AOT cache: making it would take memory from the node in the same container.
ENV XDG_CACHE_HOME=/dev/null

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
EXPOSE 7626 17355 17356 17357
ENTRYPOINT ["remora"]
CMD ["node"]
