apiVersion: v2
name: bakefarm
description: A lightmap baking farm, with workers that scale on the depth of its queue
type: application
version: 0.4.0
appVersion: 0.4.0
