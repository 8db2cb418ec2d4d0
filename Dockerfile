FROM python:3.11-slim-bookworm AS build
RUN python -m venv /opt/newsloom
COPY . /source
RUN /opt/newsloom/bin/pip install --no-cache-dir /source

FROM python:3.11-slim-bookworm
COPY --from=build /opt/newsloom /opt/newsloom
RUN useradd --uid 10001 --user-group --create-home newsloom \
    && install -d -o newsloom -g newsloom /data
USER 10001:10001
WORKDIR /data
ENV PATH=/opt/newsloom/bin:$PATH \
    NUMBA_CACHE_DIR=/home/newsloom/compiled \
    NEWSLOOM_DATA=/data
# Compile the hot loops now. A container on another kind of processor compiles them again.
RUN python -m newsloom_services.runtime.warm_up
# gRPC, the gateway's page, and metrics with health.
EXPOSE 7400 7401 7402
CMD ["newsloom", "--help"]
