# Build Runebus's own image first, from its deploy/Dockerfile. Then: docker build -t my-game .
FROM runebus:0.2.0
USER 0
WORKDIR /project
COPY pyproject.toml runebus.toml ./
COPY src src
COPY site site
RUN pip --python /opt/runebus/bin/python install --no-cache-dir .
USER 10001
