# From the project's root: docker build -f deploy/Dockerfile -t focuscrawl .
FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/focuscrawl/venv
ENV PATH=/opt/focuscrawl/venv/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY deploy/requirements.txt ./
RUN pip install --no-deps -r requirements.txt
COPY pyproject.toml README.md LICENSE ./
COPY focuscrawl focuscrawl
RUN pip install --no-deps .

FROM python:3.11-slim-bookworm AS base
RUN useradd --uid 10001 --create-home --home-dir /var/lib/focuscrawl focuscrawl
COPY --from=build /opt/focuscrawl/venv /opt/focuscrawl/venv
ENV PATH=/opt/focuscrawl/venv/bin:$PATH FOCUSCRAWL_HOME=/var/lib/focuscrawl PYTHONUNBUFFERED=1
WORKDIR /var/lib/focuscrawl
ENTRYPOINT ["focuscrawl"]
CMD ["node"]

# For tasks with `render`: --target browser
FROM base AS browser
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*
COPY deploy/requirements.txt /tmp/pins.txt
RUN pip install --no-cache-dir -c /tmp/pins.txt 'focuscrawl[browser]'
USER 10001

FROM base AS plain
USER 10001
