# From the repository's root: docker build -f docker/Dockerfile -t bakefarm:0.4.0 .

FROM mambaorg/micromamba:2 AS build
USER root
RUN micromamba create --yes --prefix /tools --channel conda-forge rattler-build=0.63
COPY . /source
RUN /tools/bin/rattler-build build --recipe /source/packaging --output-dir /channel
RUN micromamba create --yes --prefix /opt/bakefarm --channel /channel --channel conda-forge bakefarm

FROM debian:bookworm-slim
COPY --from=build /opt/bakefarm /opt/bakefarm
RUN useradd --uid 10001 --user-group --create-home bakefarm \
    && install --directory --owner bakefarm --group bakefarm --mode 700 /data /cache
ENV PATH=/opt/bakefarm/bin:$PATH
USER 10001:10001
WORKDIR /home/bakefarm
EXPOSE 7700 7701
ENTRYPOINT ["bakefarm"]
CMD ["--help"]
