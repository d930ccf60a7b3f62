# `docker build .` makes the whole of Homewatt in one container, which is also the add-on.
# `docker build --target services .` makes one image for the separate services and for Lambda.
ARG BASE=python:3.12-slim

FROM ${BASE} AS product
ENV PATH=/opt/homewatt/bin:$PATH \
    HF_HOME=/opt/models/hub \
    XDG_CACHE_HOME=/opt/models \
    PIP_NO_CACHE_DIR=1 \
    PYTHONUNBUFFERED=1
WORKDIR /src
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY app app
COPY shared shared
COPY services services
RUN python3 -m venv /opt/homewatt && pip install -q -c constraints.txt .
# The embedding model and the classifier are baked in, so that nothing is fetched or fitted at start.
WORKDIR /opt/run
RUN python -c "from homewatt.shared.models.embedder import local_embedder; assert local_embedder()" \
    && python -c "from homewatt.router.understanding.classifier import intent_classifier as fit; fit()" \
    && chmod -R a+rX /opt/models
ENV HOME=/tmp
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=120s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/health'); assert c.getresponse().status == 200"]

FROM product AS services
RUN pip install -q -c /src/constraints.txt "/src[aws]" awslambdaric
COPY infra infra
USER 10001
CMD ["python", "-m", "homewatt.app.aws.process", "--host", "0.0.0.0"]

FROM product AS home
ENV HOMEWATT_DATA=/data/homewatt
RUN install -d -o 10001 /data
VOLUME /data
# Only the Supervisor passes BUILD_ARCH. It mounts a /data that root alone can use.
ARG BUILD_ARCH
ARG ADD_ON_USER=${BUILD_ARCH:+0}
USER ${ADD_ON_USER:-10001}
CMD ["homewatt", "serve", "--host", "0.0.0.0"]
