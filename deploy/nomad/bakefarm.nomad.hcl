# Redis, a coordinator and workers. docs/deploy.md tells how to store the secrets and run it.

variable "host" {
  description = "The name, in the certificate, of the node that has the host volume bakefarm-data"
  type        = string
}

variable "program" {
  description = "On every node. The exec driver sees only system folders, such as /usr"
  default     = "/usr/local/bakefarm/bin/bakefarm"
}

variable "redis_program" {
  default = "/usr/bin/redis-server"
}

variable "driver" {
  description = "exec, or raw_exec, which isolates nothing"
  default     = "exec"
}

variable "user" {
  description = "Runs the tasks, and owns the host volume"
  default     = "bakefarm"
}

variable "uid" {
  description = "That user's number, as it alone may read the secrets"
  default     = 10001
}

variable "data" {
  description = "Where the host volume is mounted or, with raw_exec, where it lies"
  default     = "/data"
}

variable "bind" {
  default = "0.0.0.0"
}

variable "grpc_port" {
  default = 7700
}

variable "http_port" {
  default = 7701
}

variable "workers" {
  default = 2
}

variable "worker_threads" {
  default = 8
}

variable "mhz_per_thread" {
  default = 2000
}

variable "memory_mb" {
  description = "For the coordinator, and for each worker"
  default     = 8192
}

job "bakefarm" {
  group "coordinator" {
    network {
      port "grpc" { static = var.grpc_port }
      port "http" { static = var.http_port }
      port "redis" {}
    }

    volume "data" {
      type   = "host"
      source = "bakefarm-data"
    }

    service {
      provider = "nomad"
      name     = "bakefarm"
      port     = "grpc"

      # Nomad's own HTTP checks cannot be given the farm's certificate authority.
      check {
        type     = "tcp"
        interval = "5s"
        timeout  = "2s"
      }
    }

    task "redis" {
      driver = var.driver
      user   = var.user

      lifecycle {
        hook    = "prestart"
        sidecar = true
      }

      config {
        command = var.redis_program
        args    = ["${NOMAD_SECRETS_DIR}/redis.conf", "--bind", "127.0.0.1", "--port", "${NOMAD_PORT_redis}", "--save", ""]
      }

      template {
        destination = "secrets/redis.conf"
        uid         = var.uid
        perms       = "600"
        data        = "requirepass {{ with nomadVar \"nomad/jobs/bakefarm/coordinator\" }}{{ .redis_password }}{{ end }}"
      }
    }

    task "coordinator" {
      driver       = var.driver
      user         = var.user
      kill_signal  = "SIGTERM"
      kill_timeout = "15s"

      config {
        command = var.program
        args = [
          "coordinator",
          "--data=${var.data}",
          "--listen=${var.bind}:${var.grpc_port}",
          "--http=${var.bind}:${var.http_port}",
          "--http-host=${var.host}",
          "--redis=redis://127.0.0.1:${NOMAD_PORT_redis}",
          "--client-token-file=${NOMAD_SECRETS_DIR}/client_token",
          "--worker-token-file=${NOMAD_SECRETS_DIR}/worker_token",
          "--tls-cert=${NOMAD_SECRETS_DIR}/tls_crt",
          "--tls-key=${NOMAD_SECRETS_DIR}/tls_key",
        ]
      }

      dynamic "volume_mount" {
        for_each = var.driver == "exec" ? [var.data] : []
        content {
          volume      = "data"
          destination = volume_mount.value
        }
      }

      dynamic "template" {
        for_each = ["client_token", "worker_token", "tls_crt", "tls_key"]
        content {
          destination = "secrets/${template.value}"
          uid         = var.uid
          perms       = "600"
          data        = "{{ with nomadVar \"nomad/jobs/bakefarm/coordinator\" }}{{ .${template.value} }}{{ end }}"
        }
      }

      template {
        destination = "secrets/redis.env"
        uid         = var.uid
        perms       = "600"
        env         = true
        data        = "BAKEFARM_REDIS_PASSWORD={{ with nomadVar \"nomad/jobs/bakefarm/coordinator\" }}{{ .redis_password }}{{ end }}"
      }

      resources {
        cpu    = 2 * var.mhz_per_thread
        memory = var.memory_mb
      }
    }
  }

  group "workers" {
    count = var.workers

    # The coordinator refuses workers of another version, so they are replaced all at once.
    update {
      max_parallel = 0
    }

    ephemeral_disk {
      size = 4500
    }

    task "worker" {
      driver       = var.driver
      user         = var.user
      kill_signal  = "SIGTERM"
      kill_timeout = "15s"

      config {
        command = var.program
        args = [
          "worker",
          "--coordinator=${var.host}:${var.grpc_port}",
          "--threads=${var.worker_threads}",
          "--cache=${NOMAD_TASK_DIR}/cache",
          "--cache-size=4GiB",
          "--token-file=${NOMAD_SECRETS_DIR}/worker_token",
          "--tls-ca=${NOMAD_SECRETS_DIR}/ca_crt",
        ]
      }

      dynamic "template" {
        for_each = ["worker_token", "ca_crt"]
        content {
          destination = "secrets/${template.value}"
          uid         = var.uid
          perms       = "600"
          data        = "{{ with nomadVar \"nomad/jobs/bakefarm/workers\" }}{{ .${template.value} }}{{ end }}"
        }
      }

      resources {
        cpu    = var.worker_threads * var.mhz_per_thread
        memory = var.memory_mb
      }
    }
  }
}
