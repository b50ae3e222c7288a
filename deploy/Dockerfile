# From the repository's root: docker build -f deploy/Dockerfile -t runebus:0.1.0 .
FROM python:3.11-slim AS build
RUN pip install --no-cache-dir uv==0.13.15
WORKDIR /source
COPY . .
ENV UV_PROJECT_ENVIRONMENT=/opt/runebus UV_PYTHON_DOWNLOADS=never
RUN uv sync --locked --no-dev --no-editable --no-cache --compile-bytecode --extra s3 --extra otel

FROM python:3.11-slim
COPY --from=build /opt/runebus /opt/runebus
# A new volume takes its owner from the folder that it is mounted on.
RUN useradd --uid 10001 --no-create-home --no-log-init runebus && install -d -o runebus -g runebus /archive
USER 10001
ENV PATH=/opt/runebus/bin:$PATH RUNEBUS_HOST=0.0.0.0 RUNEBUS_PORT=8470
EXPOSE 8470
ENTRYPOINT ["runebus"]
CMD ["up"]
