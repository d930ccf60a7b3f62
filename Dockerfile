# One image for every service, as a container or as a Lambda function. Build from the checkout:
#   docker build -f infra/Dockerfile .
ARG BASE=python:3.12-slim
FROM ${BASE}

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
RUN python3 -m venv /opt/homewatt \
    && pip install -q -c constraints.txt ".[aws]" awslambdaric \
    && rm -rf /src

# Lambda's file system is read-only, so the embedding model and the classifier are baked in.
WORKDIR /opt/run
RUN python -c "from homewatt.shared.models.embedder import local_embedder; assert local_embedder()" \
    && python -c "from homewatt.router.understanding.classifier import intent_classifier as fit; fit()" \
    && chmod -R a+rX /opt/models
COPY infra infra

ENV HOME=/tmp
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=5s --start-period=30s \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
CMD ["python", "-m", "homewatt.app.aws.process", "--host", "0.0.0.0"]
