# From the repository's root: docker build -f deploy/Dockerfile -t runebus:0.2.0 .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/runebus UV_PYTHON_DOWNLOADS=never
# The second command fetches the embedded server, so that no container has to.
RUN uv sync --locked --no-dev --no-editable --no-cache --compile-bytecode --extra s3 --extra otel --extra stripe \
    && XDG_CACHE_HOME=/opt/cache /opt/runebus/bin/python -c "from runebus.store.embedded.binary import server_binary; server_binary()"

FROM python:3.11-slim
COPY --from=build /opt/runebus /opt/runebus
COPY --from=build /opt/cache/runebus/valkey /opt/cache/runebus/valkey
COPY deploy/entrypoint.sh /opt/entrypoint.sh
# A new volume takes its owner from the folder that it is mounted on. Group 0 is for platforms that choose the user.
RUN useradd --uid 10001 --no-create-home --no-log-init runebus && install -d -o runebus -g 0 -m 0770 /archive /data
USER 10001
ENV PATH=/opt/runebus/bin:$PATH:/opt/cache/runebus/valkey/bin RUNEBUS_HOST=0.0.0.0 RUNEBUS_PORT=8470 RUNEBUS_DATA=/data
VOLUME /data
EXPOSE 8470
ENTRYPOINT ["sh", "/opt/entrypoint.sh"]
CMD ["up"]
