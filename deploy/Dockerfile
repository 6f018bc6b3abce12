# One image for a game's servers and its lobby. From the module's root:
#
#   docker build -f deploy/Dockerfile -t game --build-arg GAME=./games/soldier .
#   docker run --stop-timeout 330 -p 7777:7777 -p 7777:7777/udp -v game-data:/data game \
#     serve --listen :7777 --advertise play.example --drain 5m --key server.key
#
# For a game of your own, copy this file and Dockerfile.dockerignore to its root, and pass "GAME=."
# A folder that its go.mod names in a replace must be within that root, by a relative path.

FROM golang:1.26 AS build
# For a TypeScript page that has a package.json.
RUN apt-get update && apt-get install -y --no-install-recommends npm
WORKDIR /src
COPY . .
ARG GAME=./games/soldier
# Steam's library is loaded at run time, so a program that can use it is not static.
ENV CGO_ENABLED=0 GOFLAGS=-tags=nosteam
# A game's own go.sum lacks what only the lobby needs.
RUN go build -mod=mod -o /out/riposte github.com/riposte-net/riposte/cmd/riposte
RUN go run "$GAME" build --out /out/game --tags nosteam
RUN go run "$GAME" export /out/site
RUN mkdir /data

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/ /
# The one folder that it can write in: for keys, bans, certificates and replays.
COPY --from=build --chown=65532:65532 /data /data
WORKDIR /data
ENV HOME=/data
USER 65532:65532
EXPOSE 7777/tcp 7777/udp
ENTRYPOINT ["/game"]
CMD ["serve", "--listen=:7777", "--log=json"]
