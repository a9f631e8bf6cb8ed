# The full image has a compiler, for a library that has no wheel for this processor.
FROM python:3.13 AS build
RUN python -m venv /opt/tagtide
COPY . /source
RUN /opt/tagtide/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source
RUN TAGTIDE_SENTENCE_MODEL=/opt/tagtide/model /opt/tagtide/bin/tagtide doctor ranker \
    && chmod -R a+rX /opt/tagtide/model

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home tagtide \
    && install --directory --owner tagtide --mode 700 /data
COPY --from=build /opt/tagtide /opt/tagtide
ENV PATH=/opt/tagtide/bin:$PATH TAGTIDE_HOME=/data TAGTIDE_SENTENCE_MODEL=/opt/tagtide/model PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/tagtide
ENTRYPOINT ["tagtide"]
